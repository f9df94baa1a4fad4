"""Observer and sentry wards."""
