/* Registers the functions of crates/r, and raises their errors once Rust's frames are gone. */

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Rdynload.h>

SEXP savvy_perform__ffi(SEXP job, SEXP options, SEXP data, SEXP tick);
SEXP savvy_save__ffi(SEXP kept, SEXP folder, SEXP tick);
SEXP savvy_describe__ffi(SEXP job);

/* savvy marks a failure in the lowest bit. It is a message, or a jump of R's own that was held up. */
static SEXP checked(SEXP result) {
    if (((uintptr_t) result & 1) == 0) {
        return result;
    }
    SEXP failure = PROTECT((SEXP) ((uintptr_t) result - 1));
    if (TYPEOF(failure) != CHARSXP) {
        R_ContinueUnwind(failure);
    }
    SEXP call = PROTECT(Rf_lang2(Rf_install("refuse"), Rf_ScalarString(failure)));
    Rf_eval(call, PROTECT(R_FindNamespace(PROTECT(Rf_mkString("blockshift")))));
    UNPROTECT(4);
    return R_NilValue;
}

static SEXP perform(SEXP job, SEXP options, SEXP data, SEXP tick) {
    return checked(savvy_perform__ffi(job, options, data, tick));
}

static SEXP save(SEXP kept, SEXP folder, SEXP tick) {
    return checked(savvy_save__ffi(kept, folder, tick));
}

static SEXP describe(SEXP job) {
    return checked(savvy_describe__ffi(job));
}

static const R_CallMethodDef FUNCTIONS[] = {
    {"perform", (DL_FUNC) &perform, 4},
    {"save", (DL_FUNC) &save, 3},
    {"describe", (DL_FUNC) &describe, 1},
    {NULL, NULL, 0}
};

void R_init_blockshift(DllInfo *library) {
    R_registerRoutines(library, NULL, FUNCTIONS, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
