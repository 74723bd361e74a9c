"""Messages name a config's keys. A command without a config takes flags in their place."""

import re


def as_flags(message: str) -> str:
    """`message`, with `--read KEY=VALUE` for each `read: {KEY: VALUE}`."""

    def flags(match: re.Match[str]) -> str:
        pairs = re.findall(r'(\w+): ["\[]?(,|[^,"\]]+)', match[1])
        return f"`{' '.join(f'--read {key}={value}' for key, value in pairs)}`"

    return re.sub(r"`read: \{(.*?)\}`", flags, message)
