"""What all games share: seats, versions, chance, proposals and votes, undo and leaving."""
