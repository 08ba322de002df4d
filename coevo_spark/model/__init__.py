"""What every analysis starts from: links, spells and membership."""
