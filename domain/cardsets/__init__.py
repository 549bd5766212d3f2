"""Cards as data: immutable, versioned sets with a closed vocabulary of effects."""
