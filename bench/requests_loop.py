"""Counts the records at a URL with a plain `requests` loop."""

import sys

import requests


def count_records(url: str) -> int:
    session = requests.Session()
    session.trust_env = False
    count, cursor = 0, None
    while True:
        response = session.get(url, params={"cursor": cursor}, timeout=30)
        response.raise_for_status()
        page = response.json()
        count += len(page["data"])
        if (cursor := page["next"]) is None:
            return count


if __name__ == "__main__":
    print(count_records(sys.argv[1]))
