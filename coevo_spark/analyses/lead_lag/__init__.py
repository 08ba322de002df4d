"""The lead-lag test: does one relation come earlier than another, beyond chance?"""
