"""What play looks like from inside: its status, its preview, and why each life ended."""
