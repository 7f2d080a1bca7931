# Model-labelled, and used in tuning. For a base ingested from README.md, CONTRIBUTING.md, .github/SECURITY.md and the last 100
# commits of nvm-sh/nvm at b17550a0.
tasks:
  Stop the installer from touching my dotfiles: ['/PROFILE=/dev/null/']
  Every new terminal should start on Node 20: ['/set\s+a\s+default\s+Node\s+version\s+to\s+be\s+used|nvm\s+alias\s+default\s+18|New\s+shells\s+will\s+start\s+with\s+the\s+default/']
  Pin the Node release for this repo so that teammates get the same one: ['/create\s+a\s+.?\.nvmrc.?\s+file\s+containing|use\s+the\s+version\s+specified\s+in\s+the\s+.?\.nvmrc|echo\s+"5\.9"\s+>\s+\.nvmrc/']
  Keep my global CLI tools when I move to a newer Node: ['/--reinstall-packages-from=(node|current|5|default)|migrate\s+npm\s+packages\s+from\s+specific|new\s+version\s+of\s+Node\.js\s+and\s+migrate|nvm\s+reinstall-packages.?\s+as\s+a\s+standalone|migrate\s+your\s+existing\s+installed\s+packages|can\s+migrate\s+global\s+npm\s+packages\s+between/']
  Set up a Node version on a machine with no internet: ['/without\s+any\s+network\s+access|nvm\s+install\s+--offline\s+(14|--lts)|useful\s+in\s+air-gapped|only\s+locally\s+installed\s+versions\s+and\s+cached/']
  I want typescript and eslint to come with every Node I add: ['/NVM_DIR/default-packages/']
  Our firewall blocks nodejs.org, so download from the company Artifactory instead: ['/use\s+a\s+mirror\s+of\s+the\s+node\s+binaries|export\s+NVM_NODEJS_ORG_MIRROR/']
  Our internal download server needs a token: ['/pass\s+an\s+Authorization\s+header|NVM_AUTH_HEADER="Bearer/']
  Why does which nvm print nothing although it is installed?: ['/sourced\s+shell\s+function,\s+not\s+an\s+executable/']
  I just ran the installer on Ubuntu and the shell does not know nvm: ['/close\s+your\s+current\s+terminal|source\s+~/\.bashrc|restart\s+your\s+terminal\s+instance/']
  Can I use this from fish?: ['/does\s+not\s+support\s+.?Fish|utilities\s+written\s+for\s+Bash\s+in\s+fish|crafted\s+just\s+for\s+Fish|Wrapper\s+around\s+nvm\s+for\s+fish|completions\s+available\s+in\s+fish|requires\s+that\s+you\s+have\s+.?bass/']
  Is it OK to get nvm through brew?: ['/Homebrew\s+installation\s+is\s+not\s+supported|issues\s+with\s+homebrew-installed/']
  nvm is missing in the RUN steps of my Dockerfile: ['/special\s+.?BASH_ENV|none\s+of\s+the\s+regular\s+profile\s+files\s+are\s+sourced|ENV\s+BASH_ENV|RUN\s+bash\s+-c\s+"source/']
  Switch Node by itself when I cd into a project: ['/whenever\s+you\s+enter\s+a\s+(new\s+)?directory|automatically\s+use\s+the\s+.?nvm.?\s+config\s+in\s+the\s+current|automatically\s+detect\s+and\s+use\s+.?\.nvmrc|alias\s+cd=.cdnvm|shell\s+function\s+will\s+install\s+\(if\s+needed\)/']
  Get rid of nvm completely: ['/use\s+.?nvm\s+unload.?\s+to\s+remove|rm\s+-rf\s+"\$nvm_dir"|shell\s+resource\s+config\)\s+and\s+remove/']
  Get plain version listings without ANSI escapes for a script: ['/disable\s+colors\s+with|TERM=dumb/']
  My editor needs one fixed path to whichever Node is active: ['/NVM_SYMLINK_CURRENT/']
  A download broke halfway and now curl says it cannot resume: ['/nvm\s+cache\s+clear/']
  Run only the quick part of the test suite: ['/npm\s+run\s+test/fast|run\s+the\s+fast\s+tests\s+like\s+this/']
  Which shells must my patch work in?: ['/confirm\s+that\s+your\s+changes\s+work\s+in|works\s+on\s+any\s+POSIX-compliant\s+shell/']
  Who do I tell about a security hole?: ['/file\s+a\s+private\s+vulnerability\s+report|escalate\s+to\s+the\s+OpenJS\s+Foundation\s+CNA/']
  The test I added never runs and there is no error: ['/only\s+executes\s+test\s+files\s+that\s+have\s+the\s+executable|silently\s+skips\s+non-executable/']
  Why is curl called with command in front of it in the source?: ['/to\s+bypass\s+.?curl.?/.?wget|bypass\s+aliased\s+curl|Prefixing\s+invocations\s+with\s+.?command|shadow\s+the\s+binaries\s+at\s+call\s+time/']
  Are there prebuilt Node binaries for Alpine on ARM?: ['/support\s+arm64-musl\s+on\s+Alpine|publishes\s+linux-arm64-musl|arm64\s+to\s+arm64-musl\s+on\s+Alpine|arm64\s+at\s+the\s+v20/']
  Does it work on Loongson processors?: ['/support\s+for\s+loongarch64/']
near:
  - Add an index to speed up a slow PostgreSQL join
  - Center a modal dialog with CSS grid
  - Rebalance Kafka partitions after adding a broker
  - Fix overfitting in my PyTorch image classifier
  - Add swipe gestures to a SwiftUI list
far:
  - Keep a sourdough starter alive during a holiday
  - Replace the brake pads on a bicycle
  - Prune an old apple tree in winter
  - Plan the seating for a wedding dinner
  - Get a red wine stain out of a wool carpet
