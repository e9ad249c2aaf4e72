"""`mem web`: the vault in a browser. Like every face it parses, calls `Vault`, and renders."""
