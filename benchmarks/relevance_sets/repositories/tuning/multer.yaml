# Model-labelled, and used in tuning. For a base ingested from README.md, CHANGELOG.md, StorageEngine.md and the last 100
# commits of expressjs/multer at 0adb21d0.
tasks:
  Will this parse a JSON request body too?: ['/will\s+not\s+process\s+any\s+form\s+which\s+is\s+not\s+multipart/']
  What does my HTML form need for the upload to arrive?: ['/forget\s+the\s+.?enctype|special\s+note\s+of\s+the\s+.?enctype|enctype="multipart/form-data"|use\s+the\s+.?name.?\s+field\s+value\s+from\s+the\s+form/']
  Take one profile picture from a form: ['/Accept\s+a\s+single\s+file\s+with|upload\.single\(.avatar|single\s+file\s+will\s+be\s+stored/']
  Let users send up to ten photos from one input: ['/Accept\s+an\s+array\s+of\s+files|more\s+than\s+.?maxCount.?\s+files|upload\.array\(/']
  Take a CV and a cover letter from two different inputs: ['/Accept\s+a\s+mix\s+of\s+files|upload\.fields\(|array\s+of\s+objects\s+with\s+.?name.?\s+and\s+optionally/']
  My FormData has no attachments, only strings: ['/text-only\s+multipart\s+form|Accept\s+only\s+text\s+fields|for\s+accepting\s+only\s+fields|upload\.none\(/']
  I do not know the input names in advance: ['/Accepts\s+all\s+files\s+that\s+comes|accept\s+any\s+file,\s+regardless/']
  Can I just app.use it for the whole site?: ['/Never\s+add\s+multer\s+as\s+a\s+global|Only\s+use\s+this\s+function\s+on\s+routes/']
  Refuse anything bigger than 5 MB: ['/the\s+max\s+file\s+size/']
  Allow only images: ['/control\s+which\s+files\s+(are\s+accepted|should\s+be\s+uploaded)|To\s+reject\s+this\s+file\s+pass/']
  Saved uploads have gibberish names with no .jpg at the end: ['/random\s+name\s+that\s+doesn.t|will\s+not\s+append\s+any\s+file\s+extension|used\s+to\s+determine\s+what\s+the\s+file\s+should\s+be\s+named|will\s+rename\s+the\s+files\s+so\s+as/']
  Find out what the user called the document before sending it: ['/Name\s+of\s+the\s+file\s+on\s+the\s+user.s\s+computer/']
  Get the bytes without writing anything to disk: ['/stores\s+the\s+files\s+in\s+memory|kept\s+in\s+memory\s+and\s+never\s+written|Buffer.?\s+of\s+the\s+entire\s+file|that\s+contains\s+the\s+entire\s+file|multer\.memoryStorage\(/']
  The server's RAM fills up when people send big videos: ['/run\s+out\s+of\s+memory/']
  I get ENOENT because the target folder does not exist: ['/responsible\s+for\s+creating\s+the\s+directory|directory\s+is\s+created\s+for\s+you/']
  The other form values are empty inside my filename callback: ['/might\s+not\s+have\s+been\s+fully\s+populated|order\s+that\s+the\s+client\s+transmits/']
  Accents and Chinese characters in file names come out garbled: ['/defParamCharset/']
  Keep the folder structure when a whole directory is sent: ['/Keep\s+the\s+full\s+path\s+of\s+files|Expose\s+preservePath/']
  Tell upload failures apart from other exceptions: ['/catch\s+errors\s+specifically\s+from\s+Multer|instanceof\s+multer\.MulterError|use\s+the\s+.?MulterError.?\s+class|errors\s+inherit\s+from\s+MulterError/']
  What must I implement to send uploads to our own backend?: ['/classes\s+that\s+expose\s+two\s+functions|done\s+by\s+the\s+.?_handleFile|implement\s+the\s+.?_removeFile|how\s+to\s+build\s+your\s+own\s+storage\s+engine|Follow\s+the\s+template\s+below/']
  What is the oldest Node it runs on?: ['/minimum\s+supported\s+Node\s+version\s+is\s+now|Require\s+Node\.js\s+10\.16/']
  A long textarea is rejected, what is the cap?: ['/Max\s+field\s+value\s+size/']
  Is it tested on Node 26?: ['/add\s+Node\s+26\s+to\s+test\s+matrix/']
  Do we still depend on mkdirp?: ['/drop\s+mkdirp\s+dependency/']
  Why is the list of translations laid out as a table?: ['/prevent\s+GH\s+right-aligning/']
near:
  - Schedule pods onto GPU machines in Kubernetes
  - Write a recursive SQL query for an org chart
  - Add a dark theme to a Flutter app
  - Fix a deadlock between two mutexes in C++
  - Plot a histogram with a logarithmic axis in R
far:
  - Change a flat tyre on the motorway
  - Grow tomatoes on a balcony
  - Write a toast for my sister's birthday
  - Descale an espresso machine
  - Learn to swim front crawl
