"""The pictures of results as plain shapes. A page of these alone never loads matplotlib."""
