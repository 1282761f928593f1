"""Pure functions that compress an exchange into its card."""
