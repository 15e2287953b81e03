import effect
