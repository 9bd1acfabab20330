"""The one flight model: forces, integration, bounce, and fitting it to pixels."""
