from typeguard import typechecked


@typechecked
def half(x: int) -> int:
    return x // 2 if x else None
