"""What every package uses: errors, configuration, users' files, templates and views."""
