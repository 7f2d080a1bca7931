# Model-labelled, and blind. For a base ingested from README.md, CONTRIBUTING.md, CHANGELOG.md, .github/SECURITY.md and the last 100
# commits of theskumar/python-dotenv at bca6644d.
tasks:
  "I edited a value in .env but my program still sees the one exported in my shell": ['/Not\s+override.{0,3}\s+existing|override=True.?\s+to\s+override|override=False\s+is\s+the\s+default|override\s+system\s+environment\s+variable\s+via/']
  "Get the settings as a plain dictionary and leave os.environ alone": ['/doesn.t\s+touch\s+the\s+environment|config\s+=\s+dotenv_values\(".env"\)/']
  "My secrets arrive as a string from a vault API, can I parse them without writing a file?": ['/accept\s+.?streams|sources\s+other\s+than\s+the\s+filesystem|load_dotenv\(stream=config|can\s+now\s+be\s+a\s+text\s+stream|to\s+work\s+with\s+.?StringIO/']
  "A library we import keeps pulling in .env on the live server and I need to stop that": ['/PYTHON_DOTENV_DISABLED|can.t\s+modify\s+third-party\s+package\s+calls/']
  "Why does URL=$HOST/api come out with a literal dollar sign?": ['/bare\s+variables\s+such\s+as|ensure\s+they\s+are\s+surrounded\s+with/']
  "Put a PEM private key with line breaks into one variable": ['/values\s+to\s+span\s+multiple\s+lines|FOO="first\s+line|support\s+for\s+newlines\s+in\s+values|newlines\s+in\s+quoted\s+values/']
  "How do I pull my variables into a Jupyter notebook session?": ['/%load_ext\s+dotenv|use\s+dotenv\s+in\s+IPython|%dotenv\s+relative/']
  "Print everything in the file as JSON from the terminal": ['/--format=/']
  "Where does it search for the file if I give no path?": ['/same\s+directory\s+as\s+the\s+Python\s+script|start\s+search\s+from\s+the\s+file\s+where/']
  "The very first setting in the file goes missing after a colleague saved it on Windows": ['/UTF-8\s+BOM|BOM\s+character|Strip\s+the\s+BOM/']
  "After upgrading, set_key no longer writes to the file my .env links to": ['/follow_symlinks=True|used\s+to\s+follow\s+symlinks/']
  "Will updating a key change the permissions on my file?": ['/reset\s+the\s+file\s+mode|original\s+mode\s+of\s+the\s+file|mode\s+.?0o600.?\s+is\s+used/']
  "My password contains ${...} and gets mangled, turn substitution off": ['/to\s+disable\s+interpolation/']
  "What do I get back for a line that has just a name and no equals sign?": ['/associating\s+that\s+variable\s+name\s+with\s+the\s+value|simply\s+ignores\s+such\s+variables/']
  "I found a vulnerability, who should I tell privately?": ['/identified\s+a\s+security\s+issue|python-dotenv@saurabh-kumar/']
  "Check that my patch passes the test suite before opening a PR": ['/uv\s+run\s+pytest|Executing\s+the\s+tests|\$\s+tox|with\s+.?tox.{0,40}\s+installed/']
  "Preview the docs site on my laptop": ['/mkdocs\s+serve|view\s+the\s+documentation\s+locally/']
  "What return code does dotenv run give when the program doesn't exist?": ['/status\s+code\s+1\s+instead\s+of\s+2/']
  "The find_dotenv tests fail in my checkout although I changed nothing": ['/still\s+disrupts\s+some\s+tests|tests\s+against\s+leftover/']
  "How should I detect Windows in order to skip a test there?": ['/sys\.platform\s+==\s+.win32/']
near:
  - "Add an index to speed up a slow PostgreSQL join"
  - "Centre a modal dialog vertically with CSS grid"
  - "Rotate the x axis labels on a matplotlib bar chart"
  - "Configure horizontal pod autoscaling in Kubernetes"
  - "Resize uploaded photos to thumbnails with Pillow"
far:
  - "How long should I proof sourdough in the fridge?"
  - "Replace the washer in a dripping kitchen tap"
  - "When should apple trees be pruned?"
  - "Plan a three day walking trip in the Dolomites"
  - "Get a red wine stain out of a wool carpet"
