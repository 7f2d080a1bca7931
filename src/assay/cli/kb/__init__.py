"""The commands under `assay kb`."""
