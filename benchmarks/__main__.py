"""Run every timing on the processor, one after another, and print the tables as Markdown.

    python -m benchmarks [--ccs-peer PATH] [--bibit-peer PATH] [PART ...]

Each part is also a module with options of its own, such as `python -m benchmarks.ccs --help`.
"""

import argparse
import subprocess
import sys

PARTS = {
    "features": ["features"],
    "ccs": ["ccs", "--rest"],
    "hard": ["ccs", "--hard"],
    "bibit": ["bibit", "speed", "paper", "planner", "scaling", "ending", "estimates"],
    **{name: [name] for name in ("reading", "enrichment", "storage", "pages", "lims", "load")},
    "soak": ["soak"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--ccs-peer", metavar="PATH", help="the CCS authors' compiled C program")
    parser.add_argument("--bibit-peer", metavar="PATH", help="ScalaParBiBit")
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    peers, failed = {"ccs": given.ccs_peer, "bibit": given.bibit_peer}, []
    for part in given.parts or PARTS:
        module, *options = PARTS[part]
        if peers.get(part):
            options += ["--peer", peers[part]]
        print(f"# {part}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *options]).returncode:
            failed.append(part)
    if failed:
        raise SystemExit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
