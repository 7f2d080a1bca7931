# Model-labelled, and used in tuning. For a base ingested from README.md, CHANGELOG.md and the last 100
# commits of ajeetdsouza/zoxide at e3ef7c9b.
tasks:
  Make plain cd do the smart jumping: ['/--cmd\s+cd|alias\s+cd=z.?\s+now\s+works/']
  I am used to typing j, can I rename the command?: ['/--cmd\s+j.?\s+would\s+change|Changes\s+the\s+prefix\s+of\s+the|to\s+rename\s+the\s+.?z.?\s+command/']
  Bring over my history from autojump: ['/zoxide\s+import\s+autojump|import\s+from\s+Autojump|import\s+your\s+data\s+into\s+zoxide|zoxide\s+import\s+<plugin>/']
  Never remember anything under my private folder: ['/Excludes\s+the\s+specified\s+directories|to\s+prevent\s+directories\s+from\s+being\s+added|HOME/private/|EXCLUDE_DIRS.?\s+now\s+supports\s+globs/']
  Where does it keep its data on a Mac?: ['/Library/Application\s+Support|directory\s+in\s+which\s+the\s+database\s+is\s+stored/']
  Show me where I landed after each jump: ['/print\s+the\s+matched\s+directory|to\s+echo\s+match\s+before/']
  Choose from a list when several folders fit: ['/cd\s+with\s+interactive\s+selection|show\s+interactive\s+completions/']
  Change the height and colours of the picker: ['/Custom\s+options\s+to\s+pass\s+to|custom\s+options\s+for\s+.?fzf/']
  Limit how many folders it remembers: ['/limits\s+the\s+maximum\s+number\s+of\s+entries|default\s+value\s+of\s+.?\$_ZO_MAXAGE/']
  The same folder appears twice because of a symbolic link: ['/resolve\s+symlinks\s+before\s+adding|Symlinks\s+are\s+treated\s+as\s+separate/']
  Should I get it from apt on Ubuntu?: ['/update\s+their\s+packages\s+very\s+slowly|consider\s+using\s+the\s+install\s+script\s+instead|recommended\s+way\s+to\s+install\s+zoxide\s+is\s+via\s+the\s+install\s+script/']
  Get it onto my Windows laptop: ['/winget|choco\s+install\s+zoxide|scoop\s+install\s+zoxide/']
  What goes in my .bashrc to turn it on?: ['/zoxide\s+init\s+bash/']
  Tab completion does nothing in zsh: ['/must\s+be\s+added\s+.?after.?\s+.?compinit|rebuild\s+your\s+completions\s+cache/']
  How old can my fzf be?: ['/minimum\s+supported\s+fzf\s+version\s+is|minimum\s+supported\s+version\s+to\s+v0\.51|Before\s+v0\.51\.0,\s+fzf/']
  Go back to the folder I was just in: ['/cd\s+into\s+previous\s+directory|to\s+go\s+to\s+previous\s+directory/']
  Manually lower the rank of a folder that keeps winning: ['/to\s+adjust\s+the\s+scores\s+of\s+entries/']
  Print every folder that matches a keyword, with its rank: ['/--list.?\s+to\s+list\s+all\s+matches|--score.?\s+to\s+show\s+score/']
  Can I use it inside Neovim?: ['/zoxide\.vim(?!\]:)|Fuzzy\s+finder\s+for\s+Neovim/']
  Do folders I deleted ever get cleaned out of its memory?: ['/Lazy\s+deletion\s+for\s+removed\s+directories|Aging\s+algorithm\s+to\s+remove\s+stale/']
  Load it without it creating the z and zi shortcuts: ['/Prevents\s+zoxide\s+from\s+defining|no\s+longer\s+generates\s+.?z.?\s+or|Replace\s+.?--no-aliases.?\s+with/']
  Can I run it on my phone?: ['/Termux\W.{0,100}pkg\s+install|Support\s+for\s+Android\s+ARMv7|ARMv7\s+target\s+for\s+Android/']
  Restrict a search to what lies under one parent folder: ['/--basedir\s+query\s+option/']
  Why did fish offer autojump suggestions after I renamed the command to j?: ['/Fish\s+ships\s+with\s+built-in\s+completions|These\s+override\s+zoxide.s\s+completions/']
  Which Rust edition is the code written in?: ['/Upgrade\s+to\s+Rust\s+2024/']
near:
  - Refresh an expired OAuth access token in a mobile app
  - Paginate the results of a GraphQL API
  - Stop a React component from rendering twice
  - Train a gradient boosting model on imbalanced classes
  - Send transactional email with DKIM signatures
far:
  - Soothe a teething baby at night
  - Tile a bathroom wall
  - Tune a violin by ear
  - Train for a first half marathon
  - Make strawberry jam that sets
