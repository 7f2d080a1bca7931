# Model-labelled, and blind. For a base ingested from README.md, CONTRIBUTING.md, CLAUDE.md, docs/Config.md, docs/keybindings/Keybindings_en.md and the last 100
# commits of jesseduffield/lazydocker at 7e7aadc2.
tasks:
  "Output from yesterday is missing when I look at a container": ['/only\s+show\s+logs\s+from\s+the\s+last\s+hour|to\s+show\s+all\s+logs|overwritten\s+in\s+the\s+config.s\s+.?commandTemplates/']
  "I can't highlight anything with the mouse to copy it": ['/hold\s+option\s+while\s+dragging|ignoreMouseEvents/']
  "Where is the settings file kept on Ubuntu?": ['/~/\.config/lazydocker/config\.yml/']
  "I saved my settings but nothing changed in the running app": ['/only\s+take\s+place\s+after\s+closing/']
  "Long log lines run off the right edge of the screen": ['/wrapMainPanel/']
  "Get it onto a Windows laptop with a package manager": ['/(?:scoop|choco)\s+install\s+lazydocker|install\s+.?lazydocker.?\s+using\s+.?(?:scoop|Chocolatey)/']
  "Make the install script put the executable somewhere else": ['/setting\s+.?DIR.?\s+environment/']
  "Can I try it in a container rather than installing it on the host?": ['/docker\s+run\s+--rm\s+-it/']
  "Build the image for a Raspberry Pi": ['/BASE_IMAGE_BUILDER=arm|If\s+you\s+have\s+a\s+ARM\s+\d\d\s+bit/']
  "Which key gives me a terminal inside a running container?": ['/exec\s+shell/']
  "Remove exited containers from the list without deleting them": ['/hide/show\s+stopped\s+containers/']
  "Add my own action to the menu for containers": ['/You\s+can\s+add\s+custom\s+commands\s+like\s+so|customCommands:/']
  "Shorten the long ECR registry address shown in front of image names": ['/imageNamePrefixes|You\s+can\s+add\s+replacements\s+like\s+so/']
  "Upgrade the gocui library the project depends on": ['/go\s+get\s+-u\s+github\.com/jesseduffield/gocui|need\s+to\s+bump\s+a\s+dependency/']
  "What command runs the unit tests?": ['/go\s+test\s+\./\.\.\./']
  "I changed a shortcut's description, how do I refresh the key reference pages?": ['/cheatsheet/main\.go\s+generate|make\s+the\s+changes\s+in\s+the\s+pkg/i18n/']
  "Should I talk to anybody before I start coding a feature?": ['/first\s+discuss\s+the\s+change/']
  "How new does my Docker engine have to be?": ['/Docker\s+>=\s+.{0,2}29|compatibility\s+with\s+Docker\s+Engine\s+29/']
  "The services pane has vanished when I start it from my home folder": ['/Hide\s+project/services\s+panels\s+when\s+not/']
  "Do I need to bump the brew formula after cutting a release?": ['/homebrew\s+will\s+be\s+updated\s+automatically|automatically\s+opened\s+by\s+BrewTestBot|Remove\s+homebrew\s+bump\s+action/']
near:
  - "Memoize a React component that renders too often"
  - "Write a spreadsheet formula to look up prices by product code"
  - "Fine-tune a text classifier on an imbalanced data set"
  - "Set up DKIM records for our outgoing mail"
  - "Add a bibliography to a LaTeX thesis"
far:
  - "Make a hollandaise that does not split"
  - "Adjust the rear derailleur on my bicycle"
  - "How often should a fiddle leaf fig be watered?"
  - "Write a best man's speech for my brother"
  - "Mix mortar for repointing an old brick wall"
