"""The state machine behind `test_promises.py`: a model of a vault, and a rule for all that writes."""
