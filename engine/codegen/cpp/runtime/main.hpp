int main() {
	try {
		open_heap();
		if (READS_INPUT) load_input();
		for (case_number = 1; read_case(); ++case_number) {
			solve_case();
			print_case();
			flush_printout();
		}
		print_summary();
		flush_printout();
	} catch (const Failure& failure) {
		std::fprintf(stderr, "error: %s\n", failure.message.c_str());
		return 2;
	} catch (const std::bad_alloc&) {
		std::fputs("error: out of memory\n", stderr);
		return 3;
	}
	return 0;
}
