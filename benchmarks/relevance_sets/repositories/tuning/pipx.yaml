# Model-labelled, and used in tuning. For a base ingested from docs/how-to, docs/contributing.rst,
# docs/explanation/how-pipx-works.rst and docs/explanation/scope.rst of pypa/pipx at 9bb766c0.
tasks:
  How do I write up my fix for the release notes?: ["/news fragment|changelog\\.d/"]
  Where are the command-line arguments handled?: ["/main\\.py/"]
  Run just one test: ["/-k (EXPRESSION|test_)/"]
  Work on the test suite on a plane: ["/tests offline/"]
  Check my code's style before pushing: ["/-e lint|ruff/"]
  Preview my changes to the manual in a browser: ["/docs-live/"]
  Ship a new version: ["/pre-release workflow|release process/"]
  How long are throwaway environments kept?: ["/14 days/"]
  Make a tool available to everyone on the server: ["/--global/"]
  Install numpy so that I can import it in my scripts: ["/importing libraries|library environment|project libraries/"]
  Add a plugin to a tool that I already have: ["/pipx inject/"]
  Keep black from ever being updated: ["/pipx pin|Hold an installation/"]
  Which of my tools have newer releases?: ["/--outdated/"]
  Everything broke after I upgraded my system's Python: ["/reinstall-all|pipx repair|after a Python upgrade|new Python version/"]
  Try a tool once without keeping it: ["/without installing it/"]
  Get a tool straight from a GitHub branch: ["/git\\+https|git repositories/"]
  I need 3.13 but the machine does not have it: ["/--fetch-python|standalone build/"]
  Reproduce the same set of tools on a new laptop: ["/manifest/"]
  It keeps picking an outdated release of the package: ["/older release/"]
  Wipe everything and begin again: ["/pipx reset|uninstall-all/"]
  Where can I read what went wrong in the last command?: ["/verbose log|logs live/"]
  Use our company's Artifactory: ["/private index|--index-url/"]
  The externally-managed-environment error stops me: ["/PEP 668/"]
  Keep the environments on another disk: ["/PIPX_HOME|Relocate/"]
  Take a command off my PATH without deleting the tool: ["/unexpose/"]
  Avoid releases that came out only yesterday: ["/cooldown/"]
  Certificate verification fails behind our firewall: ["/SSL.TLS errors/"]
  Does a single file say which libraries it needs?: ["/PEP 723|inline script metadata/"]
near:
  - Add pagination to the REST API
  - Tune the garbage collector of the JVM
  - Shard the events table
  - Make the navigation bar sticky
  - Fine-tune a speech model
  - Rotate the Stripe webhook secret
far:
  - Fix a leaking pipe under the sink
  - Pin a poster to the wall
  - Learn to play the cello
  - Plan a wedding
