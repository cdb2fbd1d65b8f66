"""The audit's page in a browser. It is a package so that its files can share one browser, which then closes."""
