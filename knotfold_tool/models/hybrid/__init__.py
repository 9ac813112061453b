"""The default model: partition functions and networks propose pairs, and a refiner scores them."""
