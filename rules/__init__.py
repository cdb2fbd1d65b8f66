"""The built-in rules, installed as `toolcat._rules`."""
