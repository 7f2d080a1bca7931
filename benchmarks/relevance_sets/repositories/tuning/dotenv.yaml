# Model-labelled, and used in tuning. For a base ingested from README.md, CHANGELOG.md, CONTRIBUTING.md, SECURITY.md and the last 100
# commits of motdotla/dotenv at 2fc7eac8.
tasks:
  Silence the line it prints every time my app starts: ['/Suppress\s+runtime\s+logging|--quiet.?\s+to\s+suppress|quiet:\s+true\s+\}\)?.?\s+to\s+suppress|to\s+quiet\s+the\s+runtime\s+log|change\s+to\s+true\s+to\s+suppress|suppress\s+all\s+logs\s+with/']
  My settings file lives in another folder: ['/Specify\s+a\s+custom\s+path|path:\s+.{1,2}/custom/path/']
  The value in my file is ignored because the shell already exports that name: ['/never\s+modify\s+any\s+environment\s+variables|collides\s+with\s+one\s+that\s+already\s+exists|want\s+to\s+override\s+.?process\.env|Override\s+any\s+environment\s+variables\s+that|--override.?\s+to\s+overwrite|no\s+changes\s+will\s+be\s+made\s+to\s+that\s+value|override\s+existing\s+env\s+vars/']
  Put a PEM certificate that spans several lines into a variable: ['/need\s+multiline\s+variables|double\s+quote\s+strings\s+and\s+use\s+the|Multiline\s+parsing\s+support|double\s+quoted\s+values\s+expand\s+new\s+lines|BEGIN\s+RSA\s+PRIVATE\s+KEY/']
  My password gets cut off at the hash sign: ['/Comments\s+begin\s+where\s+a|marks\s+the\s+beginning\s+of\s+a\s+comment|wrap\s+in\s+quotes\s+any\s+values\s+containing/']
  Is it safe to check .env into git?: ['/Unless\s+you\s+encrypt\s+it\s+with|safely\s+include\s+them\s+in\s+source\s+control/']
  I pushed my secrets file to GitHub by mistake: ['/remove\s+git\s+history/']
  Build one variable out of another, like a URL that contains the user name: ['/for\s+variable\s+expansion|Reference\s+and\s+expand\s+variables|variableExpansion\(myEnv/']
  Variables are undefined inside the ES modules I import: ['/before\s+modules\s+that\s+read\s+environment|before\s+the\s+rest\s+of\s+your\s+application\s+modules|use\s+a\s+tiny\s+wrapper\s+file/']
  Start a script with the variables loaded without editing its code: ['/dotenv\s+run\s+--.?\s+to\s+run\s+a\s+command|use\s+the\s+CLI\s+to\s+inject\s+them|dotenv\s+run\s+--\s+your-?command|Add\s+cli\s+.?dotenv\s+run/']
  If .env.local and .env both define a key, which one counts?: ['/first\s+value\s+(set\s+for\s+a\s+variable\s+will\s+win|wins)|last\s+value\s+wins/']
  Read the values into my own object and leave the global environment alone: ['/Specify\s+an\s+object\s+to\s+write|write\s+to\s+your\s+own\s+target\s+object|processEnv:\s+myObject/']
  Turn a string of KEY=value lines into an object: ['/accepts\s+a\s+String\s+or\s+Buffer|engine\s+which\s+parses\s+the\s+contents|dotenv\.parse\(buf\)/']
  My create-react-app front end cannot see the variables: ['/REACT_APP_|only\s+be\s+injected\s+through\s+Webpack|React\s+code\s+is\s+run\s+in\s+Webpack/']
  The bundler complains that it cannot find os or path: ['/not\s+included\s+a\s+polyfill|node-polyfill-webpack-plugin|include\s+polyfills\s+for|just\s+use\s+.?dotenv-webpack/']
  Where should the file go in a workspace with several apps?: ['/root\s+of\s+the\s+folder\s+where\s+your/']
  Find out in code whether loading the file failed: ['/error.?\s+key\s+if\s+it\s+failed|if\s+\(result\.error\)|parsed\s+content\s+or\s+error\s+instead/']
  Our file is saved as ISO-8859-1: ['/Specify\s+the\s+encoding\s+of\s+your\s+file|encoding:\s+.latin1/']
  Loading a huge env file is slow, can I speed it up?: ['/faster\s+character-scanner|2x\s+character-scanner|2x\s+faster\s+parse|config\(\{\s+fast:\s+true\s+\}\)/']
  "My values come out starting with encrypted: instead of the real secret": ['/leaves\s+them\s+encrypted|to\s+decrypt\s+via|Decrypt\s+via\s+.?dotenvx|hands\s+off\s+to\s+dotenvx|values\s+are\s+present\s+without/']
  Check my formatting before I open a pull request: ['/npm\s+run\s+lint|to\s+maintain\s+code\s+style|PR\s+adheres\s+to\s+the\s+guides/']
  Where do I disclose an exploit privately?: ['/security@dotenvx\.com|report\s+any\s+security\s+vulnerabilities/']
  With fast mode the first key disappears from a file saved in Notepad: ['/skip\s+a\s+UTF-8\s+BOM|leading\s+BOM\s+was\s+treated|variable\s+in\s+the\s+file\s+silently\s+went\s+missing|saved\s+with\s+a\s+UTF-8\s+signature/']
  Why is the README no longer translated into Spanish?: ['/these\s+days\s+ai\s+can\s+take\s+care/']
  Was there a bug with double backslashes in fast mode?: ['/as\s+an\s+escape\s+pair\s+in\s+the\s+fast/']
near:
  - Resolve a borrow checker error in a Rust iterator
  - Draw shadows in an OpenGL scene
  - Set up streaming replication for MySQL
  - Make a dropdown menu accessible to screen readers
  - Tune garbage collection pauses in a JVM service
far:
  - Teach a puppy to walk on a lead
  - Choose a tent for winter camping
  - Hem a pair of trousers by hand
  - Fix a dripping kitchen tap
  - Cook risotto for six guests
