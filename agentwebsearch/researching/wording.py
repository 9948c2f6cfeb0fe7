"""Small turns of phrase."""


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "page"), counted(1200, "token")
    ('1 page', '1,200 tokens')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
