"""How often `assay solve extract` is right, beside LangExtract, and how it scales."""
