"""Tools that are defined in TypeScript or JavaScript."""
