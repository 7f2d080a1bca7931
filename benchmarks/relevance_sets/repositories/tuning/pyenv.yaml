# Model-labelled, and used in tuning. For a base ingested from COMMANDS.md, CONTRIBUTING.md, MAINTENANCE.md, README.md, plugins/python-build/README.md, test/README.md and the last 100
# commits of pyenv/pyenv at bec9a562.
tasks:
  "Make this one repo always use Python 3.11": ['/Sets\s+a\s+local\s+application-specific|automatically\s+select\s+whenever\s+you\s+are\s+in|\$\s+pyenv\s+local\s+\d|python-version.?\s+file\s+with\s+the\s+.{0,2}pyenv\s+local/']
  "Change my default Python everywhere": ['/Sets\s+the\s+global\s+version\s+of\s+Python|select\s+globally\s+for\s+your\s+user|pyenv\s+global\s+(3\.10|2\.7\.6(?!\s+3))/']
  "Try another interpreter in this terminal only": ['/select\s+just\s+for\s+current\s+shell|Sets\s+a\s+shell-specific\s+Python|\$\s+pyenv\s+shell\s+pypy|export\s+PYENV_VERSION=|variable\s+in\s+your\s+current\s+shell\s+session/']
  "See which Pythons I can download": ['/pyenv\s+install\s+(-l|--list)|List\s+all\s+available\s+versions|python-build\s+--definitions/']
  "Does it run on Windows?": ['/not\s+officially\s+support\s+Windows|pyenv-win|not\s+native\s+Windows\s+versions/']
  "What do I have to put in my zshrc?": ['/>>\s+~/\.zshrc|startup\s+commands\s+to\s+.?~/\.zshrc|pyenv\s+init\s+--install|add\s+the\s+suggested\s+setup\s+code/']
  "Free disk space by deleting an interpreter I no longer use": ['/To\s+remove\s+old\s+Python\s+versions|Usage:\s+pyenv\s+uninstall|rm\s+-rf.?\s+the\s+directory\s+of\s+the\s+version|^Uninstall\s+Python\s+versions\./']
  "Get rid of the whole tool from my machine": ['/To\s+completely\s+.{0,2}uninstall|rm\s+-rf\s+\$\(pyenv\s+root\)|perform\s+the\s+Pyenv\s+package\s+removal/']
  "Update the tool itself to the newest release": ['/brew\s+upgrade\s+pyenv|pyenv\s+update|upgrade\s+Pyenv\s+and\s+all\s+installed|latest\s+development\s+version\s+of\s+pyenv,\s+use|upgrade\s+to\s+a\s+specific\s+release|upgrade\s+your\s+installation\s+at\s+any\s+time/']
  "I pip-installed a program but its command is not found": ['/pyenv\s+rehash(?!.?\]|.?\s*$)|\$\s+pyenv\s+rehash|package\s+that\s+provides\s+binaries|Installs\s+shims\s+for\s+all\s+Python/']
  "tox needs several interpreters on the path at once": ['/(activate|select|specify)\s+multiple\s+(Python\s+)?versions|multiple\s+versions\s+of\s+Python\s+at\s+a\s+time|required\s+with\s+tools\s+like\s+.?tox|pyenv\s+global\s+3\.11\s+3\.12/']
  "Downloads fail behind our corporate proxy": ['/https?_proxy/']
  "Compile an interpreter that runs as fast as possible": ['/enable-optimizations|faster\s+interpreter\s+at\s+the\s+cost|enables\s+PGO/']
  "Keep two differently configured builds of the same release": ['/under\s+a\s+different\s+name|3\.12\.0:3\.12-custom|under\s+a\s+custom\s+name|<version>\[:<alias>/']
  "Fetch the source tarballs from our internal Artifactory": ['/PYTHON_BUILD_MIRROR_URL/']
  "Find out why this particular Python is active and what selected it": ['/information\s+on\s+how\s+it\s+was\s+set|reading\s+it\s+from\s+the\s+following\s+sources/']
  "The terminal inside Jupyter ignores my project's version file": ['/JUPYTER_SERVER_ROOT|exec.?\s+sets\s+.?PYENV_VERSION|can\s+spawn\s+nested\s+shell|change\s+or\s+unset\s+the\s+environment\s+variable/']
  "May I use associative arrays or other new Bash features in my patch?": ['/limited\s+to\s+Bash\s+3\.2|fallback\s+execution\s+route\s+for\s+Bash/']
  "A new CPython came out and I should add it": ['/copy\s+the\s+script\s+from\s+the\s+previous|changing\s+version\s+numbers,\s+URLs|copy\s+any\s+patches\s+for\s+the\s+previous/']
  "Run just one test file": ['/BATS_FILE_FILTER|Run\s+tests\s+from\s+the\s+specified\s+file/']
  "Does it create virtual environments for me?": ['/Manage\s+virtualenv|you\s+can\s+create\s+.?virtualenv/']
  "New terminals freeze for a minute during rehash": ['/stale\s+lock|stalling\s+for\s+60s|terminal\s+hang\s+caused\s+by/']
  "Python 2.7 fails to compile with GCC 15": ['/force\s+C99\s+standard|uses\s+C23\s+by\s+default|as\s+enumeration\s+constant|follows\s+non-static\s+declaration/']
  "Pack a built Python into an archive to move to another machine": ['/pyenv\s+binary\s+save|packs\s+an\s+installed\s+version|installing\s+relocatable\s+Python|pyenv-binary\s+plugin\s+with\s+a\s+save/']
  "Can Python 3.14 be built with OpenSSL 4?": ['/building\s+against\s+OpenSSL\s+4|no\s+support\s+for\s+OpenSSL\s+4/']
near:
  - Debounce a search box in React
  - Configure Redis eviction for a session store
  - Write a Prometheus alert for high latency
  - Add pagination to a GraphQL schema
  - Rig a character for animation in Blender
far:
  - What should I feed a pet ball python?
  - Level a wobbly door frame with wooden shims
  - Make strawberry jam that sets
  - Book a cheap train from Paris to Rome
  - Treat a sprained ankle at home
