"""How the rules are compiled. No rule of the game is here."""
