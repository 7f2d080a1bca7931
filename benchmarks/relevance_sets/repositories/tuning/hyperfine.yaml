# Model-labelled, and used in tuning. For a base ingested from README.md, CHANGELOG.md, scripts/README.md and the last 100
# commits of sharkdp/hyperfine at 327d5f4d.
tasks:
  Find out which of two tools is quicker: ['/compare\s+the\s+runtimes\s+of\s+different|hexdump\s+file|Summary\s+output\s+that\s+compares/']
  My job takes minutes, so have it repeated only three times: ['/-r.?.\W?--runs|--runs\s+5|max.exact\s+numbers\s+of\s+runs/']
  The first go is always slower because the files are not in memory yet, leave it out of the numbers: ['/on\s+a\s+warm\s+cache|--warmup\s+3|Warmup\s+runs\s+can\s+be\s+executed/']
  Time my search as though nothing had been read from the drive before: ['/for\s+a\s+cold\s+cache|drop_caches|clear\s+harddisk\s+caches|Cache-clearing\s+commands|clear\s+up\s+disk\s+caches/']
  See how the build scales from 1 to 16 workers: ['/single\s+parameter\s+is\s+varied|--parameter-scan\s+num_threads|vary\s+the\s+number\s+of\s+threads|Parameterized\s+benchmarks\s+via/']
  Try every pairing of compiler and optimisation level: ['/all\s+possible\s+combinations|-L\s+number\s+1,2\s+-L/']
  My program finishes in about a millisecond and the figures jump all over the place: ['/helpful\s+for\s+very\s+fast\s+commands|benchmark\s+very\s+fast\s+commands|without\s+an\s+intermediate\s+shell|disable\s+the\s+intermediate\s+shell/']
  Does the reported figure include launching sh?: ['/(corrects\s+for|subtracts)\s+the\s+shell\s+spawning|subtract\s+this\s+time\s+from/']
  Time a helper that I defined in my bashrc: ['/export\s+shell\s+functions|export\s+-f\s+my_function|inline\s+them\s+into\s+or\s+source/']
  Get a results table that I can paste into a GitHub comment: ['/--export-markdown|(export\s+results|exporting\s+benchmark\s+results|export-formats).{0,40}Markdown/']
  Draw a picture of how the timings are spread: ['/histogram\s+of\s+runtimes|plot_whisker\.py\s+sleep|plot_histogram\.py|scripts\s+for\s+plotting\s+various/']
  The plotting script dies with a missing module error: ['/numpy.{1,5}matplotlib|uv\s+run\s+plot_whisker|inline\s+script\s+requirements|install\s+the\s+dependencies\s+via/']
  grep returns 1 when it finds nothing and that aborts the measurement: ['/--ignore-failure/']
  Let me see what the program prints while it is being timed: ['/--show-output|--output=\{null|--output=\..file\.log/']
  Compile once before the measurements start rather than before every repetition: ['/can\s+be\s+used\s+to\s+run\s+.?make\s+all|runs\s+once\s+per\s+set\s+of\s+tests/']
  Delete the files that my program leaves behind once its timing is over: ['/--cleanup\s+<CMD>.?\s+option\s+to\s+execute|artifacts\s+that\s+need\s+to\s+be\s+cleaned|Add\s+.?--conclude.?\s+(argument|option)/']
  Show short labels in the report in place of my long command lines: ['/command\s+with\s+a\s+custom\s+name|--command-name|--reference-name/']
  Is the gap between my two results real or just chance?: ['/welch_ttest/']
  Have our pipeline warn us when a commit makes things slower: ['/catch\s+performance\s+regressions|continuous\s+benchmarking\s+tool|Bencher\s+supports/']
  How recent a toolchain do I need to compile it myself?: ['/Rust\s+1\.76/']
near:
  - Add two-factor login to the admin site
  - Write a migration that splits the address column in MySQL
  - Make the dropdown menu usable with a screen reader
  - Stop our newsletter emails from landing in spam
  - Send push notifications from the Android app
far:
  - Bake a sourdough loaf with rye flour
  - Teach the puppy to walk on a lead
  - Plan the seating for a wedding of eighty guests
  - Replace the washer in a dripping tap
  - Appeal against a parking fine
