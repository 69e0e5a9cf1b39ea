"""`expert`: a learned value of positions, and a look-ahead over dice, yields and purchases. See docs/expert.md."""
