# Model-labelled, and used in tuning. For a base ingested from CHANGELOG.md, CONTRIBUTING.md, README.md, docs/custom_key_bindings.md, docs/hooks.md, docs/migrating_from_tmuxinator.md, docs/restoring_bash_history.md, docs/restoring_pane_contents.md, docs/restoring_previously_saved_environment.md, docs/restoring_programs.md, docs/restoring_vim_and_neovim_sessions.md, docs/save_dir.md and the last 100
# commits of tmux-plugins/tmux-resurrect at cff343cf.
tasks:
  "Which keys snapshot my session and bring it back?": ['/prefix\s+\+\s+Ctrl-[sr]/']
  "Set it up using TPM": ['/set\s+-g\s+@plugin|list\s+of\s+TPM\s+plugins|prefix\s+\+\s+I.?\s+to\s+fetch/']
  "I don't use a plugin manager, can I still install it?": ['/run-shell\s+~/clone|git\s+clone\s+https://github\.com/tmux-plugins/tmux-resurrect|line\s+to\s+the\s+bottom\s+of\s+.?\.tmux/']
  "Have it save periodically so I don't have to remember": ['/continuous\s+saving\s+of\s+tmux/']
  "The shortcuts clash with mine, use other ones": ['/@resurrect-(save|restore)\s+''|To\s+change\s+these,\s+add|Changing\s+the\s+default\s+key\s+bindings/']
  "My ssh and psql panes come back as empty shells": ['/''ssh\s+psql|configured\s+with\s+.?@resurrect-processes|list\s+of\s+additional\s+programs\s+to\s+restore|conservative\s+list\s+of\s+programs\s+is\s+restored/']
  "Bring back the text that was on screen too": ['/capture-pane-contents|sav(e|ing)\s+and\s+restor(e|ing)\s+tmux\s+pane\s+contents/']
  "Reopen the files I had open in Neovim": ['/resurrect-strategy-nvim|will\s+now\s+restore\s+vim\s+and\s+neovim|vim-obsession/']
  "Store the snapshots in some other folder": ['/@resurrect-dir\s+''/some|Change\s+a\s+directory.{0,25}\s+where|saved\s+to\s+a\s+file\s+in\s+.?~/\.tmux/resurrect/']
  "I saved over a good layout by accident, go back to yesterday's": ['/symlink\s+the\s+.?last.?\s+file|steps\s+to\s+restore\s+to\s+a\s+previous\s+point|locate\s+the\s+save\s+file\s+you|None\s+of\s+the\s+previous\s+saves\s+are\s+deleted/']
  "How long are old snapshots kept?": ['/older\s+than\s+30\s+days|delete-backup-after|None\s+of\s+the\s+previous\s+saves\s+are\s+deleted/']
  "Run my own script right after a save finishes": ['/hook-post-save|Hooks\s+allow\s+to\s+set\s+custom\s+commands|Called\s+at\s+end\s+of\s+save|Called\s+after\s+all\s+sessions/']
  "Is it risky to relaunch every program that was running?": ['/programs\s+\(dangerous|very\s+careful.?\s+with\s+this|wipe\s+your\s+backup\s+hard\s+disk/']
  "Only recreate the layout and never start any commands": ['/Don''t\s+restore\s+any\s+programs|resurrect-processes\s+''false''/']
  "I listed rails server but it still is not restarted": ['/Start\s+with\s+tilde\s+to\s+restore|relaxes\s+process\s+name\s+matching|"~rails\s+server"|does\s+not\s+.{0,2}strictly.{0,2}\s+match|ANYWHERE\s+in\s+the\s+process\s+name/']
  "Keep the flags a command was originally started with": ['/expand\s+the\s+arguments\s+from\s+the\s+saved|To\s+preserve\s+the\s+command\s+arguments|but\s+preserve\s+its\s+arguments|command\s+arg(ument)?s\s+for\s+inline\s+strategies|->rails\s+server\s+\*/']
  "npm run watch never comes back after a reboot": ['/are\s+not\s+saved\s+with\s+parameters|one\s+solution\s+is\s+to\s+use\s+.?yarn|"~yarn\s+watch|you\s+will\s+only\s+see\s+.?gulp/']
  "Can each pane keep its own command history?": ['/HISTFILE|no\s+longer\s+restores\s+shell\s+history|Remove\s+deprecated\s+"restoring\s+shell\s+history/']
  "What is the oldest tmux it runs on?": ['/tmux\s+v?1\.9/']
  "Will restoring twice duplicate or clobber my open windows?": ['/is\s+idempotent|not\s+try\s+to\s+restore\s+panes\s+or\s+windows|restorations\s+are\s+now\s+idempotent|single\s+pane\s+be\s+overwritten|do\s+not\s+restore\s+the\s+process\s+within|exception\s+to\s+this\s+is\s+when\s+tmux/']
  "What should I include when I file an issue?": ['/file\s+symlinked\s+to|^\W*your\s+.?\.tmux\.conf|error\s+paste\s+it\s+to|reporting\s+a\s+bug\s+please\s+attach/']
  "My own environment variable in the save path is not expanded": ['/shell\s+interpolation\s+in\s+this\s+option|following\s+variables\s+and\s+special\s+chars|\$MY_VAR/']
  "Does process detection work with BusyBox, as on Alpine?": ['/to\s+work\s+for\s+busybox|busybox\s+only\s+allows|''ppid,args''/']
  "Why did the maintainers give up on the shell history feature?": ['/very\s+invasive\s+and\s+dirty|spoils\s+the\s+first\s+experience/']
  "Why are there no colons in the timestamps of the saved files?": ['/can\s+not\s+contain\s+a\s+colon|fit\s+ISO8601/']
near:
  - Validate a JWT in a Spring Boot controller
  - Lazy-load images on a product page
  - Shard a MongoDB collection by customer
  - Plot a confusion matrix with matplotlib
  - Sign an Android app bundle for the Play Store
far:
  - Replace a cracked pane in a greenhouse
  - Cook a creamy mushroom risotto
  - Train for a first half marathon
  - Knit a scarf in rib stitch
  - Negotiate a lower rent with my landlord
