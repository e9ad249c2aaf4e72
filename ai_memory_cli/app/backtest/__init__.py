"""What forgetting would have cost, from the vault's own history."""
