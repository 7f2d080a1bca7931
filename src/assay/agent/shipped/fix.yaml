description: Change files in the workspace, and check the change.
triggers:
  [repair, bug, failing, broken, change, edit, update, add, remove, delete, rename, replace,
   create, implement, refactor, write, run]
steps:
  - name: repair
    paradigm: tool_loop
    rewrites: 6
    tools: [list, read, search, write, edit, run]
    system: >-
      You make changes to the files in a folder. Read a file before you change it, change as
      little as you can, and run the tests if there are any. Then say what you changed. If
      something was denied, say so.
