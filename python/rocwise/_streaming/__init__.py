"""Rows that arrive in batches."""

from rocwise._streaming.accumulator import RocAccumulator

__all__ = ["RocAccumulator"]
