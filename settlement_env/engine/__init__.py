"""The rules of the game, compiled with numba. Not public: names here may change in any release."""
