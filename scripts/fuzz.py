"""The property tests, with fresh seeds and thirty times the examples. Arguments go to pytest.

They cover URL matching, the guard, the result parsers, the Markdown writer, continuation and worker output. A failure
prints its input: add that to the test as an `@example`.
"""

import os
import sys

import checkout

python = checkout.prepared_python("dev")
os.chdir(checkout.ROOT)
checkout.become(python, "-m", "pytest", "-m", "hypothesis", "--hypothesis-profile=fuzz", "--timeout=0", *sys.argv[1:])
