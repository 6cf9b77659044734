# Prints the reference values of test_statistics.py and test_survival.py: Rscript reference.R
library(survival)
options(digits = 15)

group <- c(1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3)
time <- c(2, 3, 3, 5, 8, 9, 1, 3, 4, 4, 7, 5, 6, 10, 12)
event <- c(1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0, 0, 1, 1, 0)

print(kruskal.test(time, group)[c("statistic", "p.value")])
print(chisq.test(rbind(c(30, 12, 8), c(10, 20, 15)))[c("statistic", "p.value")])
set.seed(1)
sparse <- rbind(c(4, 1, 0), c(1, 3, 1), c(0, 1, 3))
print(chisq.test(sparse, simulate.p.value = TRUE, B = 2e6)[c("statistic", "p.value")])
print(p.adjust(c(0.01, 0.04, NA, 0.03, 0.005, 0.9, 0.04), "BH"))
for (g in 1:3) print(t.test(time[group == g], time[group != g], var.equal = TRUE)[c(1, 3)])

test <- survdiff(Surv(time, event) ~ group)
print(c(test$chisq, pchisq(test$chisq, 2, lower.tail = FALSE)))
fit <- survfit(Surv(time, event) ~ group)
print(with(fit, data.frame(time, n.risk, n.event, n.censor, surv, lower, upper)))
print(quantile(fit, 0.5)$quantile)
print(quantile(survfit(Surv(1:4, rep(1, 4)) ~ 1), 0.5)$quantile)

breast <- read.delim("../../data/breast/samples.tsv")
print(survdiff(Surv(time_years, event) ~ class, breast)$chisq)

# The fixtures of test_meaning.py.
save <- function(table, name) {
  write.table(table, paste0("../fixtures/oracle/", name), sep = "\t", col.names = NA, quote = FALSE)
}
set.seed(2)
scores <- setNames(round(rnorm(300) + rep(c(1.5, -1, 0), c(20, 20, 260)), 3), paste0("g", 1:300))
sets <- lapply(c(up = 1, down = 21, mixed = 11, none = 100), function(first) paste0("g", first + 0:24))
save(data.frame(t = scores), "r_camera.scores.tsv")
writeLines(paste(names(sets), "na", sapply(sets, paste, collapse = "\t"), sep = "\t"), "../fixtures/oracle/r_camera.gmt")
save(limma::cameraPR(scores, sets), "r_camera.tsv")

patients <- data.frame(cluster = rep(1:3, c(60, 50, 40)), age = round(rnorm(150, 60, 9), 1))
patients$stage <- ifelse(runif(150) < 0.15 * patients$cluster, "late", "early")
risk <- exp(0.5 * (patients$cluster == 2) + 0.03 * (patients$age - 60) + (patients$stage == "late"))
patients$time <- ceiling(rexp(150, risk / 30))
patients$event <- rbinom(150, 1, 0.7)
save(patients, "r_cox.patients.tsv")
fit <- coxph(Surv(time, event) ~ factor(cluster) + age + stage, patients)
terms <- setNames(data.frame(summary(fit)$conf.int[, -2]), c("hazard_ratio", "lower", "upper"))
terms$p_value <- summary(fit)$coefficients[, 5]
terms$zph <- cox.zph(fit, "rank", terms = FALSE)$table[1:4, "p"]
terms$adjusted <- anova(update(fit, . ~ age + stage), fit)[2, 4]
save(terms, "r_cox.tsv")

# The small and the extreme log-rank tests of test_survival.py.
print(survdiff(Surv(1:100, rep(1, 100)) ~ rep(1:2, each = 50))$pvalue)
peto <- function(members) with(survdiff(Surv(time, event) ~ I(1:15 %in% members)), sum((obs - exp)^2 / exp))
time <- c(2, 3, 3, 5, 8, 9, 1, 3, 4, 4, 7, 5, 6, 10, 12)
print(mean(combn(15, 3, peto) >= peto(c(1, 7, 9)) - 1e-9))
patients$event[patients$cluster == 1] <- 0
print(exp(coef(coxph(Surv(time, event) ~ relevel(factor(cluster), "2") + age, patients))))
