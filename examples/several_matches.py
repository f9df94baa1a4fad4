"""Reacts to first blood, Roshan and big items: python several_matches.py SOURCE..."""

import asyncio
import sys

import gem_stream as gs


async def follow(source):
    async for update in gs.atail(source, "kills", "objectives", "items"):
        for moment in update.moments:
            if moment.kind in ("first_blood", "roshan", "item"):
                print(source, "earlier:" if update.is_catching_up else "NOW:", moment.text)


async def main():
    await asyncio.gather(*map(follow, sys.argv[1:]))


if __name__ == "__main__":
    asyncio.run(main())
