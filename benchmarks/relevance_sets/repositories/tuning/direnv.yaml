# Model-labelled, and used in tuning. For a base ingested from CONTRIBUTING.md, README.md, docs/development.md, docs/github-actions.md, docs/hook.md, docs/installation.md, docs/ruby.md, man/direnv-fetchurl.1.md, man/direnv-stdlib.1.md, man/direnv.1.md, man/direnv.toml.1.md and the last 100
# commits of direnv/direnv at b00e451f.
tasks:
  "I installed it but nothing happens when I enter my project in zsh": ['/direnv\s+hook\s+zsh|needs\s+to\s+be\s+hooked\s+into\s+the\s+shell|hook\s+direnv\s+into\s+your\s+shell|Add\s+direnv\s+to\s+the\s+plugins\s+array|end\s+of\s+the\s+.?~/\.zshrc/']
  "It says my envrc is blocked, what now?": ['/Type\s+.?direnv\s+allow|Grants\s+direnv\s+permission|\$\s+direnv\s+allow\s+\.|security\s+mechanism\s+to\s+avoid\s+loading/']
  "Take back the trust I gave to a project's file": ['/Revokes\s+the\s+authorization|direnv\s+deny\s+\[PATH/']
  "Our project already has a .env file, can it be picked up?": ['/Loads\s+a\s+"\.env"\s+file|look\s+for\s+and\s+load\s+.?\.env|append\s+.?dotenv.?\s+at\s+the\s+end|optionally.{0,60}\s+a\s+.?\.env.?\s+file|^\W*load_dotenv\W*$/']
  "Why don't the aliases I define show up in my terminal?": ['/aliases\s+and\s+functions\s+are\s+not\s+exportable|only\s+exports\s+the\s+environment\s+diff/']
  "Make the scripts in my repo's bin folder runnable by name": ['/PATH_add\s+bin|Prepends\s+the\s+expanded\s+.?path.?\s+to\s+the\s+PATH|PATH_add.?\s+function\s+is\s+used|(?<!MAN)(?-i:PATH_add)\s+<path>/']
  "Activate a Python virtual environment automatically for this folder": ['/Creates\s+and\s+loads\s+a\s+virtualenv|to\s+build\s+a\s+virtualenv|layout\s+python\s+\[/']
  "Stop it from listing all the changed variables each time I cd": ['/hide\s+the\s+diff\s+of\s+the\s+environment|hide_env_diff|disable\s+normal\s+logging|disable\s+status\s+logging|filter\s+out\s+some\s+of\s+the\s+logs/']
  "Skip the approval step for everything under my work directory": ['/whitelist\s+directives\s+marks|are\s+a\s+prefix\s+of\s+an\s+\.envrc|prefix\s+=\s+\[/']
  "A subfolder should inherit the settings of its parent folder": ['/found\s+with\s+the\s+find_up\s+command|source_up(_if_exists)?\s+\[|Loads\s+another\s+.?\.envrc.?\s+either\s+by/']
  "Refresh the environment whenever the lock file is edited": ['/Adds\s+each\s+file\s+to\s+direnv''s\s+watch|If\s+the\s+file\s+changes\s+direnv\s+will\s+reload|watch_file\s+(Gemfile|<path>)/']
  "Get the same variables in our GitHub CI job": ['/direnv\s+export\s+gha.?\s+command\s+outputs|export\s+gha\s+>+\s+"|can\s+be\s+integrated\s+into\s+GitHub\s+Actions|GITHUB_ENV".?\s+to\s+override/']
  "Run one command with a project's variables from cron without going there": ['/Executes\s+a\s+command\s+after\s+loading|direnv\s+exec\s+DIR/']
  "Share my own helper functions between all my projects": ['/create\s+your\s+own\s+extensions|override\s+the\s+stdlib\s+with\s+your\s+own|define\s+your\s+own\s+extensions|Good\s+for\s+personal\s+extensions|Bash\s+code\s+loaded\s+before\s+every|made\s+available\s+to\s+any\s+.?\.envrc/']
  "It keeps nagging that loading is slow, raise the limit": ['/how\s+long\s+to\s+wait\s+before\s+warning|warn_timeout|disabled\s+if\s+the\s+duration\s+is\s+lower/']
  "Pick the Node version from our nvmrc": ['/look\s+at\s+the\s+''\.nvmrc''|Loads\s+the\s+specified\s+NodeJS\s+version/']
  "Complain when a teammate has not set the API token": ['/Logs\s+error\s+for\s+every\s+variable|env_vars_required/']
  "Keep my personal overrides in an optional second file": ['/source_env_if_exists\s+(\.envrc|<filename)|Loads\s+another\s+"\.envrc",\s+but\s+only/']
  "Export different values depending on the checked-out branch": ['/within\s+a\s+git\s+repository\s+with\s+given|on_git_branch|branch\s+triggers\s+a\s+reload/']
  "Which Go version do I need to compile it?": ['/go\s+>=\s+1\.24/']
  "I've been asked to publish the next version": ['/make\s+prepare-release\s+VERSION=v2\.37\.0(?!-)|release\s+process\s+is\s+now\s+fully\s+automated/']
  "The build fails with a linker mode error on Go 1.26 with cgo off": ['/linkmode=external|flag\s+when\s+cgo\s+is\s+enabled/']
  "Ctrl-C does not interrupt a slow envrc, was that fixed?": ['/don''t\s+block\s+SIGINT|cannot\s+be\s+aborted/']
  "Is there a build for Windows on ARM?": ['/windows.arm64/']
  "How can I see which make targets exist?": ['/make\s+help.?\s+task/']
near:
  - Add a foreign key to an existing MySQL table
  - Animate a list reorder in SwiftUI
  - Reduce overfitting in an image classifier
  - Write a fragment shader for rippling water
  - Set up dead-letter queues in RabbitMQ
far:
  - Get a red wine stain out of a carpet
  - Plan a three-day walk in the Alps
  - Tune a violin by ear
  - Lay ceramic tiles in a shower
  - Apply for a permit to build a garage
