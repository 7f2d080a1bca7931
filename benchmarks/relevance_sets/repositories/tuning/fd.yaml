# Model-labelled, and used in tuning. For a base ingested from README.md, CHANGELOG.md, CONTRIBUTING.md,
# SECURITY.md, doc/release-checklist.md, doc/sponsors.md and the last 100 commits of sharkdp/fd at
# ee20f426.
tasks:
  I know the file is there but it never shows up in the results: ['/ignores hidden directories|does not search hidden directories|does not\s+search folders|really search .?all.? files/']
  I installed it with apt and the shell says there is no such command: ['/binary is called .?fdfind/']
  Always leave node_modules out without typing it every time: ['/patterns like these permanent|global ignore file\.\s+This is usually|support for a global ignore file|support for .?\.fdignore/']
  Clean out all the .pyc files in a project: ['/remove all files and directories that are matched|-X rm/']
  Turn every wav into an mp3 with the same name next to it: ['/without the file extension|convert \{\} \{\.\}/']
  Make the commands run one after another instead of all at the same time: ['/serial execution/']
  List what was modified in the last two days: ['/filter(ing)? by file modification time/']
  Which files are bigger than 500 MB?: ['/based on the size of files|Added .?--size.? filter/']
  Call a function from my bashrc on each match: ['/shell functions can not be used|export -f/']
  Searching for a name that begins with a hyphen gives an unknown option error: ['/pattern starts with a dash/']
  Set up tab completion in zsh: ['/gen-completions|Pre-built completion files|directory in your .?fpath/']
  My pattern should match the folder names too, not only the last part: ['/match against the full path|search based on the\s+full path|Search full abs\. path/']
  Can I submit a patch that Copilot wrote for me?: ['/generative AI|AI coding assistant/']
  I found an exploitable bug, who do I tell?: ['/report a security vulnerability|vulnerability reporting form/']
  Ship a new version to crates.io: ['/cargo publish/']
  Stop as soon as the first hit is found: ['/limit the number of search results|--max-results=1/']
  Keep the search from wandering into network shares and other mounted drives: ['/one-file-system|skip mounted directories/']
  Why does it match case when I type a capital letter?: ['/case-sensitive if the pattern contains an uppercase/']
  # The last two are answered only by commit messages.
  Why do I get folders back when I filter with -e?: ['/matches all entry types|filtering applies to directories as well/']
  How should my code check whether an error from the ignore crate is an I/O error?: ['/io_error\(\)|Get io error from method/']
near:
  - Squash my last three git commits into one
  - Schedule a cron job for every Monday morning
  - Set up SSH key login on a new server
  - Split a tmux window into two panes
  - Resize an LVM volume without rebooting
far:
  - How long should sourdough prove in the fridge?
  - Work out the VAT on a customer refund
  - Book a venue for the summer party
  - What dose of ibuprofen is safe for a child?
  - Transpose this song for the alto saxophone
