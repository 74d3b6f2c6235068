downshift_add_subfolders()
