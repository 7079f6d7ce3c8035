"""An agent that works through a worklist: python3 -m harness.worker ADDRESS WORKLIST_ID FILE.

To act on an item is to append its id and idempotency key to the file.
"""

import sys
import time

from .caller import Caller


def work(caller, worklist_id, actions):
    while True:
        claim = caller.ClaimItems(worklist_id=worklist_id, max_items=3, hold="1s")
        if not claim.items and claim.counts.waiting == 0:
            return
        for item in claim.items:
            actions.write(f"{item.id} {item.idempotency_key}\n".encode())
            time.sleep(0.005)  # Widens the worst moment to be killed in.
            caller.FileReceipt(
                worklist_id=worklist_id,
                id=item.id,
                claim_token=item.claim_token,
                outcome="OUTCOME_DONE",
            )


if __name__ == "__main__":
    with open(sys.argv[3], "ab", buffering=0) as file:
        work(Caller(sys.argv[1]), sys.argv[2], file)
