"""The MPII conformance suite. Its public interface is the `mpii` command, and the names in `__all__`."""

__all__: list[str] = []
