"""The functions behind `import assay`."""
