"""Taking mentions into a project, finding types among them, and letting them go."""
