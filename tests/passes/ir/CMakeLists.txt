downshift_add_test(ir DRIVERS lavapipe8)
