# Model-labelled, and used in tuning. For a base ingested from README.md, CONTRIBUTING.md and the last 100
# commits of nvbn/thefuck at c7e7e1d8.
tasks:
  Get it onto my MacBook: ['/brew\s+install\s+thefuck|On\s+macOS\s+or\s+Linux,\s+you\s+can\s+install/']
  I installed it but my terminal says there is no such command as fuck: ['/place\s+this\s+command\s+in\s+your|eval\s+\$\(thefuck\s+--alias\)|only\s+available\s+in\s+a\s+new\s+shell|source\s+~.\.bashrc/']
  Can I call it by a politer word when I am at work?: ['/whatever\s+you\s+want\s+as\s+an\s+alias|--alias\s+FUCK/']
  Stop it asking me to press enter before every correction: ['/--yeah|require_confirmation.{0,12}requires?\s+confirmation|blindly\s+running\s+corrected/']
  Have it keep trying when the first correction fails too: ['/recursively\s+until\s+succeeding|fuck\s+-r\b/']
  Move my copy to the newest release: ['/install\s+thefuck\s+--upgrade/']
  I no longer want this on my laptop, how do I get rid of it?: ['/reverse\s+the\s+installation|erase\s+or\s+comment|uninstall\s+the\s+binaries/']
  One of the corrections keeps annoying me, switch off only that one: ['/list\s+of\s+disabled\s+rules|exclude_rules\s*=/']
  Teach it to correct mistakes with our in-house deploy tool: ['/your-rule-name\.py|must\s+contain\s+two\s+functions|get_new_command\(command/']
  Hand out our private corrections to the whole team as something they can install: ['/thefuck_contrib_/']
  It takes ages before a suggestion appears: ['/too\s+slow\?|saves\s+time\s+by\s+logging|enable-experimental-instant-mode|requires\s+time\s+to\s+re-run|performance\s+in\s+WSL|WSL\s+for\s+performance/']
  Does the fast mode work under fish?: ['/instant\s+mode\s+only\s+supports/']
  Make my own fix come up ahead of the built-in ones: ['/will\s+be\s+matched\s+first|Lower\s+first,\s+default/']
  Where does it keep its preferences?: ['/thefuck.settings\.py/']
  Offer me more than three guesses for a typo: ['/number\s+of\s+close\s+matches|num_close_matches\s*=/']
  I do not want corrected commands to show up when I press the up arrow later: ['/push\s+fixed\s+command\s+to\s+history/']
  What should I put in a bug report?: ['/following\s+basic\s+information|output\s+of\s+.?thefuck\s+--version|your\s+shell\s+and\s+its\s+version|your\s+system\s+\(Debian|how\s+to\s+reproduce\s+the\s+bug|THEFUCK_DEBUG=true|bug\s+only\s+appears\s+with/']
  Run the end-to-end suite before I send my patch: ['/--enable-functional|Run\s+unit\s+and\s+functional\s+tests/']
  Hack on the code without putting Python on my own machine: ['/automated\s+VSCode\s+Dev\s+Container|Devcontainer.{0,90}is\s+included|no\s+local\s+Python\s+install|Reopen\s+in\s+Container|devcontainer\s+for\s+easy\s+Python/']
  Why do the install steps not run pip as root?: ['/with\s+.?pip.?\s+is\s+.?considered\s+unsafe|with\s+pip,\s+not\s+.?sudo\s+pip|get\s+the\s+same\s+result\s+.?safely/']
near:
  - Add an index to speed up the orders query in Postgres
  - Centre the login dialog on narrow phone screens
  - Renew the TLS certificate on the load balancer
  - Work out why the Kafka consumer reads each message twice
  - Train an image classifier on the new photo set
far:
  - Prune the apple trees before spring
  - Take up the hem of a pair of wool trousers
  - Find a cheap night train to Vienna
  - Get a toddler to sleep through the night
  - Repoint the brickwork on the chimney
