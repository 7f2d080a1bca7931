# Model-labelled, and blind. For a base ingested from README.md, faq.md, .github/CONTRIBUTING.md, doc/events.md, doc/requireable.md, doc/sample-nodemon.md and the last 100
# commits of remy/nodemon at 1d0a639b.
tasks:
  "Edits on my host don't reload the app running in a Docker container": ['/legacyWatch|--legacy-watch|need\s+the\s+polling\s+mode|enable\s+polling\s+use|install\s+the\s+.?procps|install\s+-y\s+procps|nodemon\s+-L/']
  "Force a reload by hand without touching a file": ['/type\s+.?rs.?\s+with\s+a\s+carriage|restart\s+at\s+any\s+time,\s+enter|send\s+SIGHUP\s+to\s+\d+\s+to\s+restart/']
  "Also reload when I save my HTML templates": ['/specify\s+your\s+own\s+list\s+with|nodemon\s+-e\s+js,pug|To\s+watch\s+all\s+file\s+types,\s+use/']
  "Saving something in the tests folder shouldn't bounce the server": ['/nodemon\s+--ignore\s+(?:lib/\s+--ignore\s+tests|.\*\*/test)|"ignore":\s+\["\*\*/test/']
  "My build writes lots of files and the app bounces several times in a row": ['/extra\s+throttle|nodemon\s+--delay\s+(?:10|2\.5|2500ms)|seconds\s+after\s+the\s+.?last.?\s+file\s+change/']
  "Can I use this for a Python program?": ['/execute\s+and\s+monitor\s+other\s+programs|--exec\s+"python\s+-v"|run\s+.?app\.py.?\s+with\s+python|use\s+the\s+.?--exec.?\s+option\s+and\s+monitor/']
  "Keep the settings in package.json rather than yet another file": ['/nodemonConfig|supports\s+using\s+.?package\.json.?\s+for\s+configuration/']
  "Close database connections before the process gets restarted": ['/capture\s+the\s+kill\s+signal|listen\s+once\s+for\s+the\s+.?SIGUSR2|process\.on\(.SIGUSR2/']
  "Wipe the terminal each time the app comes back up": ['/always\s+clear\s+the\s+console|cls\s+\|\|\s+clear/']
  "Changing my dotenv file has no effect until I stop and start again": ['/trigger\s+a\s+change\s+on\s+.?\.env|--watch\s+\.env|\.env.?\s+is\s+a\s+hidden\s+file\s+with\s+no\s+extension/']
  "A flag meant for my own program is swallowed by the watcher": ['/ignore\s+all\s+(?:script\s+)?arguments\s+after|nodemon\s+app\.js\s+--\s+-L|pass\s+.?-L.?\s+to\s+your\s+script\s+instead/']
  "Pick up edits to a package inside node_modules": ['/override\s+the\s+.?ignoreRoot|"ignoreRoot":\s+|want\s+to\s+indeed\s+watch\s+a\s+directory\s+like|restart\s+on\s+.?node_modules.?\s+changes/']
  "PowerShell refuses to launch it with a security error": ['/Set-ExecutionPolicy|security\s+restriction\s+of\s+the\s+Windows\s+PowerShell/']
  "Linux says the limit on file watchers has been reached": ['/max_user_watches/']
  "Find out which file is causing the unexpected reloads": ['/Which\s+file\(s\)\s+triggered|files\s+that\s+.?successfully.?\s+caused\s+a\s+restart|puts\s+nodemon\s+in\s+verbose\s+mode|array\s+of\s+files\s+triggering|App\s+restarted\s+due\s+to|files\s+triggering\s+change\s+check/']
  "Silence the donation banner in our pipeline logs": ['/SUPPRESS_SUPPORT/']
  "How should I word my commits for a pull request here?": ['/Commit\s+messages\s+must\s+follow/']
  "I installed it as a dev dependency and the shell says command not found": ['/will\s+not\s+be\s+available\s+in\s+your\s+system\s+path|npx\s+nodemon/']
  "How was glob matching of backslash paths on Windows repaired?": ['/windowsPathsNoEscape/']
  "Why did it loop endlessly when the npm start script pointed at a file that doesn't exist?": ['/repeatedly\s+read\s+it\s+from\s+scripts\.start|nodemon\s+is\s+in\s+the\s+scripts\.start\s+command|script\.start\s+with\s+missing\s+file/']
near:
  - "Hash user passwords with bcrypt before storing them"
  - "Write a SQL window function for a running total"
  - "Make a SwiftUI list support swipe to delete"
  - "Put a CloudFront distribution in front of an S3 bucket"
  - "Compute the shortest path in a weighted graph"
far:
  - "How much rice and water do I need for four people?"
  - "Bleed a radiator that is cold at the top"
  - "Help a toddler sleep through the night"
  - "Sharpen a chisel on a whetstone"
  - "Train for a first half marathon"
