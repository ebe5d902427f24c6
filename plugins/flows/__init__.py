"""Durable executions of flows, with children, ceilings and questions."""
