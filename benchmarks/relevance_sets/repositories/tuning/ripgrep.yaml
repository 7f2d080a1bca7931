# Model-labelled, and used in tuning. For a base ingested from the documents and the
# last 100 commits of BurntSushi/ripgrep at 3fce3b5b.
tasks:
  Why are my dotfiles left out of the results?: ["/hidden files/"]
  Look inside folders that are symlinked: ["/follow symlinks|symbolic links aren.t followed/"]
  Treat parentheses in my query as plain characters: ["/literal string|fixed-strings/"]
  Only look at Python sources: ["/file types?\\b|-tpy/"]
  Make my favourite options permanent: ["/RIPGREP_CONFIG_PATH|config(uration)? files?/"]
  Rewrite every occurrence of a name on disk: ["/never modify your files|never touch your files|search and replace/"]
  Look through gzipped logs: ["/compressed|search-zip/"]
  The hits come out shuffled differently on each run: ["/consistent order|--sort|non-deterministic/"]
  Match something that spans a line break: ["/multi-?line|multiple lines/"]
  My negative lookbehind is rejected: ["/look-?around|look-?behind/"]
  Find text in Shift JIS documents: ["/--encoding|Shift_JIS|aren.t UTF-8/"]
  Get tab completion in zsh: ["/completion/"]
  May I ship this inside a commercial product?: ["/Unlicense|MIT/"]
  Grep through PDFs: ["/preprocessor|--pre\\b|pdftotext/"]
  Can I let ChatGPT write my pull request description?: ["/AI should not be used|in your own words|responses from the AI/"]
  Make the highlighted text green instead of red: ["/--colors|configure ripgrep.s colors/"]
  Include the build output that git does not track: ["/no-ignore|unrestricted|files that are in your .\\.gitignore/"]
  What is the oldest compiler that can build this?: ["/msrv|minimum (supported )?(version of )?Rust|Rust 1\\.\\d+/"]
  The directory walk hangs when my callback crashes: ["/deadlock when visitor panics/"]
  Can I check that a downloaded tarball really came from the project's CI?: ["/attest|provenance/"]
near:
  - Add OAuth login to the web app
  - Write a Kubernetes operator
  - Migrate the orders table to Postgres
  - Animate the sidebar in React
  - Send invoices by email every month
far:
  - Bake a lemon cake
  - Plan a trip to Japan
  - Treat a sprained ankle
  - Who composed the Magic Flute?
  - Search for a flat to rent
