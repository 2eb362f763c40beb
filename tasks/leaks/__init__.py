"""The leak scan: does anything that an agent can see give away the claim or the gold?

It is there to catch accidents, in ordinary spellings and formats. Nothing that it reads is executed or unpickled.
"""
